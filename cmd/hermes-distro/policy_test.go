package main

import "testing"

func TestPolicyScripts(t *testing.T) { runScripts(t, "testdata/policy", recipientCommands()) }
