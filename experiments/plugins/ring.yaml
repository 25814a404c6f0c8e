# How long a step can a ring of 16 take, as its agents hear more neighbours?
model: ./ring.so
replicates: 5
parameters:
  reach: {min: 1, max: 7}
  dt: {min: 0.02, max: 0.6, step: 0.02}
