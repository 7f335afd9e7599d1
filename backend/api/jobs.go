package api

func (r *routes) jobs() {}
