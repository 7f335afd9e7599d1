package api

func (r *routes) rtk() {}
