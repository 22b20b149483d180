package main

type cardCommands struct{}
