- op: SUM
  versions: [1, 2]
  function: RegisterInt16Sum
  sources: [int16_sum.cc]
  forms:
    - T, int32 -> T; T = int16/tensor
