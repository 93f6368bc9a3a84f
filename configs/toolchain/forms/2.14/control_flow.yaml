IF:
  - bool, any/any... -> any/any...
WHILE:
  - any/any... -> any/any...
CALL_ONCE:
  - "->"

# A variable's kernels copy a fixed number of bytes, which does not serve for strings.
VAR_HANDLE:
  - "-> resource|int32"
READ_VARIABLE:
  - resource|int32 -> T; T = fixed|int2|int4|uint4/plain|tensor|channel
ASSIGN_VARIABLE:
  - resource|int32, T ->; T = fixed|int2|int4|uint4/plain|tensor|channel

# In the schema, type 4 is int64 and type 5 is string.
HASHTABLE:
  - "-> resource; key_dtype@1 = 4; value_dtype@2 = 5"
  - "-> resource; key_dtype@1 = 5; value_dtype@2 = 4"
HASHTABLE_IMPORT:
  - resource, int64, string ->
  - resource, string, int64 ->
HASHTABLE_FIND:
  - resource, int64, string -> string
  - resource, string, int64 -> int64
HASHTABLE_SIZE:
  - resource -> int64
