package main

import "testing"

func TestAuthorScripts(t *testing.T) { runScripts(t, "testdata/author", nil) }
