package api

func (r *routes) activity() {}
