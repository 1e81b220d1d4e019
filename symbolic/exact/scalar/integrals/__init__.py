"""`definite` reduces to `kernels` and `gaussians` by `substitutions`, or checks one of the `antiderivatives`."""
