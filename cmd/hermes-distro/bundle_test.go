package main

import "testing"

func TestBundleScripts(t *testing.T) { runScripts(t, "testdata/bundle", recipientCommands()) }
