package main

import "github.com/dossier/dossier"

type tokenCommand struct {
	Role  dossier.Role `default:"write" enum:"read,write,review,admin" help:"read, write, review or admin."`
	App   string       `placeholder:"NAME" help:"Bind it to one app."`
	Scope []string     `placeholder:"NAME" sep:"none" help:"Bind it to this scope. May be repeated."`
	folderFlags
	outputFlags
}

func (cmd *tokenCommand) Run(c *console) error {
	cmd.Embed = "none"
	return cmd.with(c, func(s *dossier.Service) error {
		token, err := s.NewToken(c.ctx, dossier.Grant{Role: cmd.Role, App: cmd.App, Scopes: cmd.Scope})
		if err != nil {
			return err
		}
		return cmd.print(c, token, token.Token+"\n")
	})
}
