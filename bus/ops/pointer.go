package ops

// The operations that move the pointer by coordinates: CSS pixels from the top left of the screen.
var (
	PointerMove = declare[PointerMoveIn, ActionOut](Spec{
		Name: "pointer-move", Group: Pointer, Acts: true, Summary: "Move the pointer to a point", Examples: []string{"200 120 --steps 10"},
	})
	PointerDown = declare[PointerButtonIn, ActionOut](Spec{
		Name: "pointer-down", Group: Pointer, Acts: true, Summary: "Press a mouse button at a point", Examples: []string{"200 120"},
	})
	PointerUp = declare[PointerButtonIn, ActionOut](Spec{
		Name: "pointer-up", Group: Pointer, Acts: true, Summary: "Release a mouse button at a point", Examples: []string{"200 120"},
	})
	PointerDrag = declare[PointerDragIn, ActionOut](Spec{
		Name: "pointer-drag", Group: Pointer, Acts: true, Summary: "Drag from one point to another", Examples: []string{"200 120 420 120"},
	})
)

// PointIn is a point on the screen.
type PointIn struct {
	X float64 `json:"x" arg:"1" is:"required" help:"pixels from the left"`
	Y float64 `json:"y" arg:"2" is:"required" help:"pixels from the top"`
	Tab
}

// PointerMoveIn is the input of PointerMove.
type PointerMoveIn struct {
	PointIn
	Steps int `json:"steps,omitempty" min:"1" max:"1000" default:"1" help:"how many moves lead there"`
}

// PointerButtonIn is the input of PointerDown and PointerUp.
type PointerButtonIn struct {
	PointIn
	Button     string `json:"button,omitempty" enum:"left,middle,right" default:"left" help:"the mouse button"`
	ClickCount int    `json:"clickCount,omitempty" min:"1" max:"3" default:"1" help:"2 for the second press of a double click"`
}

// PointerDragIn is the input of PointerDrag.
type PointerDragIn struct {
	FromX float64 `json:"fromX" arg:"1" is:"required" help:"where it starts, from the left"`
	FromY float64 `json:"fromY" arg:"2" is:"required" help:"where it starts, from the top"`
	ToX   float64 `json:"toX" arg:"3" is:"required" help:"where it ends, from the left"`
	ToY   float64 `json:"toY" arg:"4" is:"required" help:"where it ends, from the top"`
	Steps int     `json:"steps,omitempty" min:"1" max:"1000" default:"6" help:"how many moves lead there"`
	Tab
}
