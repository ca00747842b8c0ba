package page

import "fmt"

// Position says how far a page or a box is scrolled, in pixels.
type Position struct {
	Top  int `json:"top"`
	Room int `json:"room"`
	Left int `json:"left"`
}

func (p Position) String() string {
	where := fmt.Sprintf("%d of %d px down", p.Top, p.Room)
	switch {
	case p.Room == 0:
		where = "the top, with nothing below"
	case p.Top == 0:
		where = "the top"
	case p.Top >= p.Room-1:
		where = "the bottom"
	}
	if p.Left != 0 {
		where += fmt.Sprintf(", %d px across", p.Left)
	}
	return where
}
