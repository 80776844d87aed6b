package install

import (
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
)

// spareReserved takes out of the comparison the paths that never install. An
// older hermes-distro knew fewer of them, so a receipt or a history entry can
// list one, and the file is the user's by now. Two cases stay in: a retired
// program, which goes if it is unedited, and a file of the user's that a
// rollback brings back.
func (req *request) spareReserved() {
	in := &req.compare
	if req.action == ActionImport || req.profile.state == nil && req.action != ActionRollback {
		return
	}
	spared := func(name string, _ blob.File) bool {
		switch class := hermes.Classify(name); {
		case class == hermes.Shippable, slices.Contains(req.savedEdits, name):
			return false
		case req.profile.IsLibrary():
			return class == hermes.Credential
		}
		return !hermes.IsProgramFolder(name) || in.Incoming[name].Exists()
	}
	base, incoming := maps.Clone(in.Base), maps.Clone(in.Incoming)
	maps.DeleteFunc(base, spared)
	maps.DeleteFunc(incoming, spared)
	in.Base, in.Incoming = base, incoming
}
