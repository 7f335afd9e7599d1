package api

func (r *routes) guard() {}
