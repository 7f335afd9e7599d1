package api

func (r *routes) phone() {}
