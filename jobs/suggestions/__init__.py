"""Who to follow: a shortlist from sparse products, ranked by a model that is trained on the instance's own graph."""
