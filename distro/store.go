package distro

import "github.com/hermesdistro/hermes-distro/internal/gitstore"

// Store returns the home's fetched repositories. It is not API.
func (h *Home) Store() *gitstore.Store { return h.store }
