"""`trace stats`: what sessions took and how they went, summed up."""
