package main

type engineCommands struct{}
