package main

import "testing"

func TestRegistryScripts(t *testing.T) { runScripts(t, "testdata/registry", recipientCommands()) }
