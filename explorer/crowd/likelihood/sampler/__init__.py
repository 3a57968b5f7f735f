"""The Gibbs sampler, for clusters of any number and size."""
