"""The modules here ship inside an ai_edge_litert wheel. The builder itself never imports them."""
