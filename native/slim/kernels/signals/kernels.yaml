- op: FAKE_QUANT
  versions: [1, 2]
  function: RegisterNarrowFakeQuant
  sources: [narrow_fake_quant.cc]
  forms:
    - float32 -> float32; narrow_range@3 = 1
