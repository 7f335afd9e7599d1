package api

func (r *routes) doctor() {}
