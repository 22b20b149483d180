package api

var engineRoutes []route
