constexpr float kFactor = 3.0f;
