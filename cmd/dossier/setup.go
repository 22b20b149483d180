package main

// setupCommands get Dossier installed, and fill it.
type setupCommands struct {
	Import     importCommand     `cmd:"" help:"Bring files and folders into memory, or bring them up to date."`
	Doctor     doctorCommand     `cmd:"" help:"Check an installation, and say what to do."`
	Completion completionCommand `cmd:"" help:"Print the completion script for bash, zsh or fish."`
	Complete   completeCommand   `cmd:"" hidden:"" passthrough:""`
	Version    versionCommand    `cmd:"" help:"Print the version."`
}
