package problem

import (
	"fmt"
	"slices"
)

// Finding is something wrong in a file that did not stop it being read, or a
// warning about a change. Code tells findings apart by their fields, never by
// their Message.
type Finding struct {
	Rule string // a stable id in kebab case, such as "manifest-unknown-key"
	Path string // empty where the finding concerns no one file
	Line int    // 0 where the finding concerns the whole file
	// Subject is the job, server, key or variable concerned, if there is one.
	Subject string
	Message string
	Hint    string // what to do about it, in the imperative

	// Blocks says that the secret scan refuses the file; otherwise it only warns.
	Blocks bool
	// Fingerprint is the line of the waiver file that would silence a finding
	// of the secret scan. It is empty if nothing can.
	Fingerprint string
}

func (f Finding) String() string {
	if f.Path == "" {
		return f.Message
	}
	return Where(f.Path, f.Line) + ": " + f.Message
}

// Omission is a file, folder or setting that was left out, and why.
type Omission struct{ Path, Reason string }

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

// Abridge shortens a list for an error's details.
func Abridge(paths []string) []string {
	const most = 10
	if len(paths) <= most {
		return paths
	}
	return append(slices.Clone(paths[:most]), fmt.Sprintf("and %d more", len(paths)-most))
}
