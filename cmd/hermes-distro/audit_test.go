package main

import "testing"

func TestAudit(t *testing.T) {
	runScripts(t, "testdata/audit", map[string]scriptCommand{"field": cmdField, "write": cmdWrite})
}
