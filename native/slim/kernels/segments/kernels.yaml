- op: HASHTABLE_LOOKUP
  versions: [1, 1]
  function: RegisterPackedHashtableLookup
  sources: [packed_lookup.cc]
  forms:
    - int32, int32, T -> T, uint8; T = int2|int4|uint4
