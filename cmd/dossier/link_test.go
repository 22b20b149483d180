package main

import (
	"os"
	"strings"
	"testing"

	"github.com/dossier/dossier"
)

func TestALinkFromAnotherProcessSignsIn(t *testing.T) {
	s := newShell(t)
	server, err := dossier.Open(t.Context(), dossier.Options{Data: os.Getenv("DOSSIER_DATA"), Embed: "none"})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	const start = "http://localhost:7500/console/#code="
	link := s.expect(0, argv("serve", "--listen", "0.0.0.0:7500", "--link"), start)
	if _, err := server.SignIn(t.Context(), dossier.SignInRequest{Code: strings.TrimSpace(strings.TrimPrefix(link, start))}); err != nil {
		t.Error(err)
	}
}

func TestAHostIsANameAndNoURL(t *testing.T) {
	newShell(t).expect(1, argv("serve", "--host", "https://dossier.example", "--link"), "is not a host's name")
}
