"""Words to typed cues, from one lexicon file for each language. Nothing outside this package sees a word."""
