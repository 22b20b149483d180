package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func (s *shell) token(role string) string {
	return strings.TrimSpace(s.expect(0, argv("token", "--role", role)))
}

func TestOnlyAReviewerDecidesFromAShell(t *testing.T) {
	s := newShell(t)
	t.Setenv("DOSSIER_REVIEW_TOKEN", "")
	card := s.expect(0, argv("cards", "propose", "pattern", "Ship on Monday.", "--step", "ship", "--json"))
	id, hash, dir := gjson.Get(card, "id").Str, gjson.Get(card, "hash").Str, t.TempDir()
	s.expect(0, argv("cards", "export", dir), "1 written")
	s.stdin = "y\n"
	t.Setenv("DOSSIER_TOKEN", "anyone-can-set-this")
	for _, args := range [][]string{{"cards", "approve", id, "--hash", hash}, {"cards", "import", dir, "--approve"}} {
		s.expect(1, args, "at a terminal")
		s.expect(1, append(args, "--token", s.token("write")), "needs the review role")
		s.expect(1, append(args, "--token", "anyone-can-set-this"), "not one of this data folder's")
	}
	s.expect(0, argv("cards", "list", "--state", "approved"), "no card matches")

	t.Setenv("DOSSIER_REVIEW_TOKEN", s.token("review"))
	s.expect(1, argv("cards", "approve", id), "--hash is required")
	s.expect(0, argv("cards", "approve", id, "--hash", hash, "--note", "Fine."), "approved")
	s.expect(0, argv("bundle", "--step", "ship"), "Ship on Monday.")
	s.expect(0, argv("cards", "show", id), "bundles 1", "approved by review-", "Fine.")
	s.expect(1, argv("cards", "reject", id, "--hash", hash), "retire it")
	s.expect(0, argv("cards", "retire", id, "--hash", hash), "used it: 1")
}

func TestTheGeneralTokenDecidesIfItsRoleMay(t *testing.T) {
	s := newShell(t)
	t.Setenv("DOSSIER_REVIEW_TOKEN", "")
	card := s.expect(0, argv("cards", "propose", "pattern", "Ship on Monday.", "--json"))
	approve := argv("cards", "approve", gjson.Get(card, "id").Str, "--hash", gjson.Get(card, "hash").Str)
	s.expect(1, approve, "at a terminal")
	t.Setenv("DOSSIER_TOKEN", s.token("write"))
	s.expect(1, approve, "needs the review role")
	s.expect(0, append(approve, "--token", s.token("review")), "approved")
	for _, role := range []string{"review", "admin"} {
		t.Setenv("DOSSIER_TOKEN", s.token(role))
		s.expect(0, approve, "approved")
	}
}

func TestAFolderIsReviewedByMovingItsFiles(t *testing.T) {
	s, dir := newShell(t), t.TempDir()
	s.expect(0, argv("cards", "propose", "pattern", "Ship on Monday.", "--step", "ship", "--app", "desk", "--scope", "eu"))
	s.expect(0, argv("cards", "export", dir, "--app", "desk"))
	if err := os.Rename(filepath.Join(dir, "candidates"), filepath.Join(dir, "patterns")); err != nil {
		t.Fatal(err)
	}
	s.expect(0, argv("cards", "import", dir), "1 unchanged; 0 approved")
	approve := argv("cards", "import", dir, "--approve", "--token", s.token("review"))
	s.expect(0, approve, "1 changed, 0 unchanged; 1 approved")
	s.expect(0, approve, "1 unchanged; 0 approved")
	s.expect(0, argv("bundle", "--step", "ship", "--app", "desk", "--scope", "eu"), "Ship on Monday.")
	s.expect(0, argv("cards", "export", dir, "--app", "desk"), "0 written, 1 unchanged, 0 removed")
	s.expect(1, argv("cards", "export", dir), `holds the cards of app "desk"`)
}

func TestACardCannotDriveTheTerminal(t *testing.T) {
	const text = "a\x1b[2Jb\u009bc\rd\u202ee\U000e0041f\nhash       forged"
	s := newShell(t)
	id := strings.TrimSpace(s.expect(0, argv("cards", "propose", "pattern", text, "--title", text, "--step", text, "--scope", text)))
	for _, args := range [][]string{{"cards", "list"}, {"cards", "show", id}, {"cards", "show", id, "--json"}} {
		if out := s.expect(0, args); strings.ContainsAny(out, "\x1b\u009b\r\u202e\U000e0041") || strings.Contains(out, "\nhash       forged") {
			t.Errorf("%v wrote %q", args, out)
		}
	}
	if got := gjson.Get(s.expect(0, argv("cards", "show", id, "--json")), "text").Str; got != text {
		t.Errorf("the JSON holds %q", got)
	}
}
