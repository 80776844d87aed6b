package hermes

import "github.com/hermesdistro/hermes-distro/internal/keyed"

func scalarText(v any) string                    { return keyed.Text(v) }
func isBlank(v any) bool                         { return keyed.IsBlank(v) }
func textAt(m *keyed.Map, path ...string) string { return m.Text(path...) }

type keyPatterns keyed.Patterns

func keys(patterns string) keyPatterns           { return keyPatterns(keyed.Glob(patterns)) }
func (k keyPatterns) match(path keyed.Path) bool { return keyed.Patterns(k).Match(path) }
