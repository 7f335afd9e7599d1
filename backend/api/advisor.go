package api

func (r *routes) advisor() {}
