package keyed

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/text"
)

// MaxSize is the length in bytes of the largest file of settings or jobs that
// is read. Callers apply it, before they hold a file in memory.
const MaxSize = 8 << 20

// MaxDepth is how deeply lists and mappings may nest in a file that is read.
const MaxDepth = 200

// SyntaxError says why a file cannot be read. It never quotes a value, which
// could be a secret.
type SyntaxError struct {
	Line int // 0 if unknown
	Msg  string
	// OverLimit says that the text may be valid, but takes too much to read.
	OverLimit bool
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Msg
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Msg)
}

// Explain splits a parser's error into its line, or 0, and its message.
func Explain(err error) (line int, message string) {
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		return syntax.Line, syntax.Msg
	}
	return 0, err.Error()
}

const maxSigns = 100_000

// CheckDensity refuses a text with too many values, since parsing tiny values takes
// a hundred times their size in memory. signs are the characters that can start one.
func CheckDensity(data []byte, signs string) error {
	count := 0
	for _, sign := range []byte(signs) {
		count += bytes.Count(data, []byte{sign})
	}
	if count > maxSigns {
		return &SyntaxError{Msg: "too many values: the limit is 100,000 of the signs " + signs, OverLimit: true}
	}
	return nil
}

// ParseJSON reads one JSON value. Of duplicate keys the last wins. Every
// error is a *SyntaxError.
func ParseJSON(data []byte) (any, error) {
	data = text.Decode(data)
	if err := CheckDensity(data, ",[{"); err != nil {
		return nil, err
	}
	at := func(offset int64, msg string) error {
		return &SyntaxError{Line: 1 + bytes.Count(data[:max(offset-1, 0)], []byte("\n")), Msg: msg}
	}
	// Only a pass over the whole text reports exact offsets.
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return nil, at(bad.Offset, explainJSON(data, bad))
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	v, err := readJSON(dec, 0)
	if err != nil {
		return nil, at(dec.InputOffset(), err.Error())
	}
	return v, nil
}

// explainJSON names what people paste or type into JSON, where that is the cause.
func explainJSON(data []byte, bad *json.SyntaxError) string {
	at := max(bad.Offset-1, 0)
	before, rest := bytes.TrimSpace(data[:at]), data[at:]
	starts := func(text string) bool { return bytes.HasPrefix(rest, []byte(text)) }
	switch {
	case starts("```"):
		return "a markdown fence (```) was pasted with the text; delete it"
	case starts("//"), starts("/*"), starts("#"):
		return "JSON allows no comments"
	case starts("\u00a0"):
		return "a no-break space, as pasted from a web page, stands where JSON needs a plain space"
	case (starts("}") || starts("]")) && bytes.HasSuffix(before, []byte(",")):
		return "JSON allows no comma before a closing bracket"
	}
	return withoutCharacter(bad.Error())
}

// withoutCharacter drops the piece of input that encoding/json quotes.
func withoutCharacter(msg string) string {
	if rest, ok := strings.CutPrefix(msg, "invalid character '"); ok {
		_, where, _ := strings.Cut(rest[1:], "' ")
		return "invalid character " + where
	}
	return msg
}

func readJSON(dec *json.Decoder, depth int) (any, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("nested more than %d levels deep", MaxDepth)
	}
	token, err := dec.Token()
	if err != nil {
		return nil, err
	}
	if n, ok := token.(json.Number); ok {
		return jsonNumber(n)
	}
	if _, ok := token.(json.Delim); !ok {
		return token, nil
	}
	items := []any{}
	for dec.More() {
		item, err := readJSON(dec, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	end, err := dec.Token()
	if end == json.Delim('}') {
		return Of(items...), err
	}
	return items, err
}

func jsonNumber(n json.Number) (any, error) {
	if i, err := n.Int64(); err == nil {
		return i, nil
	}
	if !strings.ContainsAny(n.String(), ".eE") {
		return BigInt(n), nil
	}
	f, err := n.Float64()
	if err != nil {
		return nil, errors.New("number out of range")
	}
	return f, nil
}

// JSON returns v indented by two spaces, with a final newline. What JSON cannot
// express, such as an infinity, becomes null.
func JSON(v any) []byte {
	var compact, out bytes.Buffer
	writeJSON(&compact, v)
	if json.Indent(&out, compact.Bytes(), "", "  ") != nil {
		out = compact // too deep to indent
	}
	return append(out.Bytes(), '\n')
}

// MarshalJSON writes the keys in order.
func (m *Map) MarshalJSON() ([]byte, error) {
	var b bytes.Buffer
	writeJSON(&b, m)
	return b.Bytes(), nil
}

// MarshalJSON writes n as a number.
func (n BigInt) MarshalJSON() ([]byte, error) { return []byte(n), nil }

func writeJSON(b *bytes.Buffer, v any) {
	switch v := v.(type) {
	case *Map:
		b.WriteByte('{')
		for i, k := range v.Keys() {
			if i > 0 {
				b.WriteByte(',')
			}
			writeJSON(b, k)
			b.WriteByte(':')
			writeJSON(b, v.values[k])
		}
		b.WriteByte('}')
	case []any:
		b.WriteByte('[')
		for i, item := range v {
			if i > 0 {
				b.WriteByte(',')
			}
			writeJSON(b, item)
		}
		b.WriteByte(']')
	default:
		// encoding/json would write 2.0 as 2, which reads back as an integer.
		if f, ok := v.(float64); ok && f == math.Trunc(f) && math.Abs(f) < 1e21 {
			b.WriteString(strconv.FormatFloat(f, 'f', 1, 64))
			return
		}
		enc := json.NewEncoder(b)
		enc.SetEscapeHTML(false)
		if enc.Encode(v) != nil {
			b.WriteString("null\n")
		}
		b.Truncate(b.Len() - 1)
	}
}

// UnmarshalJSON implements json.Unmarshaler.
func (m *Map) UnmarshalJSON(data []byte) error {
	v, err := ParseJSON(data)
	if err != nil {
		return err
	}
	parsed, ok := v.(*Map)
	if !ok {
		return &SyntaxError{Msg: "an object is expected"}
	}
	*m = *parsed
	return nil
}
