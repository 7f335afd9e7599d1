package api

func (r *routes) history() {}
