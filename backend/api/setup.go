package api

func (r *routes) setup() {}
