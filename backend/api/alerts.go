package api

func (r *routes) alerts() {}
