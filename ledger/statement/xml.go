package statement

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// element is an XML element, without its namespace.
type element struct {
	name       string
	offset     int
	text       string
	attributes []xml.Attr
	children   []*element
}

// all returns the elements at a path below e, which may be nil.
func (e *element) all(path ...string) []*element {
	if e == nil {
		return nil
	}
	var found []*element
	for _, child := range e.children {
		if child.name == path[0] && len(path) == 1 {
			found = append(found, child)
		} else if child.name == path[0] {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

// first returns the first element at a path, or nil.
func (e *element) first(path ...string) *element {
	if found := e.all(path...); len(found) > 0 {
		return found[0]
	}
	return nil
}

// texts returns the text of every element at a path.
func (e *element) texts(path ...string) (texts []string) {
	for _, found := range e.all(path...) {
		texts = append(texts, found.text)
	}
	return texts
}

// value returns the text of the first element at a path.
func (e *element) value(path ...string) string {
	if found := e.first(path...); found != nil {
		return found.text
	}
	return ""
}

func (e *element) attribute(name string) string {
	for _, a := range e.attributes {
		if strings.EqualFold(a.Name.Local, name) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// walk builds a document's elements, and shows each to closed as it ends, with the ones
// around it. One that closed takes is not kept, so a long statement needs little memory.
func walk(text string, closed func(e *element, around []*element) (taken bool, err error)) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	var open []*element
	var content []byte
	for {
		offset := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		switch syntax, is := errors.AsType[*xml.SyntaxError](err); {
		case is:
			return faultf(int(decoder.InputOffset()), "the XML is damaged: %.200s", syntax.Msg)
		case errors.Is(err, io.EOF) && len(open) == 0:
			return nil
		case errors.Is(err, io.EOF):
			return faultf(offset, "the file ends inside <%.40s>, so it was cut short", open[len(open)-1].name)
		case err != nil:
			return faultf(offset, "the XML is damaged: %v", err)
		}

		switch token := token.(type) {
		case xml.StartElement:
			if len(open) == maxDepth {
				return faultf(offset, "elements are nested deeper than the limit of %d", maxDepth)
			}
			open, content = append(open, &element{name: token.Name.Local, offset: offset, attributes: token.Attr}), content[:0]
		case xml.CharData:
			content = append(content, token...)
		case xml.EndElement:
			last := len(open) - 1
			if last < 0 || open[last].name != token.Name.Local {
				return faultf(offset, "the XML is damaged: </%.40s> closes nothing", token.Name.Local)
			}
			e := open[last]
			if len(e.children) == 0 {
				e.text = strings.TrimSpace(string(content))
			}
			open, content = open[:last], content[:0]
			if taken, err := closed(e, open); err != nil {
				return err
			} else if !taken && last > 0 {
				open[last-1].children = append(open[last-1].children, e)
			}
		}
	}
}

// readXML reads camt statements and SPEI receipts, in whatever envelope they come.
func (f *File) readXML(text string) error {
	c := &camt{file: f}
	var root *element
	err := walk(text, func(e *element, around []*element) (bool, error) {
		if root = e; e.name == "SPEI_Tercero" {
			return true, f.readCEP(e)
		}
		return c.closed(e, around)
	})
	switch {
	case err != nil || f.Format != "":
		return err
	case root == nil:
		return faultf(0, "there is no element in it")
	}
	kind := root.name
	if len(root.children) > 0 {
		kind += "><" + root.children[0].name
	}
	return faultf(root.offset, "<%.80s> is not camt.053, camt.054 or a SPEI CEP", kind)
}
