"""dBase and FoxPro tables, which also hold the attributes of shapefiles."""
