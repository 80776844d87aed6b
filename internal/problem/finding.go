package problem

import "fmt"

// Finding is something wrong in a file that did not stop it being read.
// Installing shows findings as warnings; the strict reader judges them by rule.
type Finding struct {
	Rule    string // a stable id in kebab case, such as "manifest-unknown-key"
	Path    string
	Line    int // 0 where the finding concerns the whole file
	Message string
	Hint    string // what the author can do about it
}

func (f Finding) String() string { return Where(f.Path, f.Line) + ": " + f.Message }

// Where formats a position as "path:line", or as the path alone for line 0.
func Where(path string, line int) string {
	if line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}

// Located is a cause with a position, for callers that report it as data.
type Located struct {
	Path string
	Line int
	Err  error
}

func (l *Located) Error() string { return Where(l.Path, l.Line) + ": " + l.Err.Error() }

func (l *Located) Unwrap() error { return l.Err }

// At is New for a fault in a file. Line is 0 where there is none.
func At(path string, line int, format string, args ...any) *Error {
	return &Error{cause: &Located{path, line, fmt.Errorf(format, args...)}}
}
