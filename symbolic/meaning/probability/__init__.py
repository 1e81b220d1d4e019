"""Probability as it is written. `rules.read` is the way in.

`translator` reads a statement again, with its events, densities, expectations and entropies as terms about open laws.
`open_laws` asks whether it holds for every law. Where the text gives the laws, `hierarchies` makes an ordinary claim of
it through the `network` of models; so do `processes`, `transformations` and `limits` for their own notation.
"""
