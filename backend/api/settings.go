package api

func (r *routes) settings() {}
