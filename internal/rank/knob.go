package rank

func knob(_ string, value float32) float32 { return value }
