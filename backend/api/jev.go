package api

func (r *routes) jev() {}
