package api

var browseRoutes []route
