package ops

// The operations that read one element.
var (
	DOMHTML    = declare[DOMTextIn, DOMHTMLOut](Spec{Name: "dom-html", Group: Inspect, Summary: "Print an element's HTML", Examples: []string{"r5", "css=main --max-chars 20000"}})
	DOMText    = declare[DOMTextIn, DOMTextOut](Spec{Name: "dom-text", Group: Inspect, Summary: "Print an element's text", Examples: []string{"r5"}})
	DOMAttr    = declare[DOMAttrIn, ValueOut](Spec{Name: "dom-attr", Group: Inspect, Summary: "Print an attribute", Examples: []string{"r1 href"}})
	DOMValue   = declare[ElementIn, ValueOut](Spec{Name: "dom-value", Group: Inspect, Summary: "Print a field's value; a password is masked", Examples: []string{"r2"}})
	DOMVisible = declare[ElementIn, ValueOut](Spec{Name: "dom-visible", Group: Inspect, Summary: "Print whether an element is visible", Examples: []string{"r5"}})
	DOMEnabled = declare[ElementIn, ValueOut](Spec{Name: "dom-enabled", Group: Inspect, Summary: "Print whether an element is enabled", Examples: []string{"r5"}})
	DOMChecked = declare[ElementIn, ValueOut](Spec{Name: "dom-checked", Group: Inspect, Summary: "Print whether an element is checked", Examples: []string{"r6"}})
)

// DOMTextIn is the input of DOMHTML and DOMText.
type DOMTextIn struct {
	ElementIn
	MaxChars int `json:"maxChars,omitempty" min:"1" max:"10000000" default:"8000" help:"the budget in characters"`
}

// DOMAttrIn is the input of DOMAttr.
type DOMAttrIn struct {
	ElementIn
	Attr string `json:"attr" arg:"2" flag:"name" is:"required" help:"the attribute's name"`
}

// Printed is the text output of a value that comes from a page.
type Printed struct {
	Printed string `json:"-"`
}

// Text implements Texter.
func (p Printed) Text() string { return p.Printed }

// DOMHTMLOut is the output of DOMHTML.
type DOMHTMLOut struct {
	Printed
	OuterHTML string `json:"outerHTML"`
	Truncated bool   `json:"truncated"`
}

// DOMTextOut is the output of DOMText.
type DOMTextOut struct {
	Printed
	Content   string `json:"text"`
	Truncated bool   `json:"truncated"`
}

// ValueOut is a string, a boolean or null.
type ValueOut struct {
	Printed
	Value any `json:"value"`
}
