SENSORS = {
    "plant_boiler": [f"plant/2024{month:02}05_yny_boiler.json" for month in (9, 10, 11, 12)],
    "plant_my2ndPump": [f"plant/2024{month:02}05_hyd_my2ndPump.json" for month in (9, 10)],
    "plant_roofFan": [f"plant/2024{month:02}05_bom_roofFan.json" for month in (9, 10)],
}
STRAY = "plant/leftover_2024AUG05.json"
SENSOR_PATHS = [*(path for paths in SENSORS.values() for path in paths), STRAY]
SENSOR_EXPRESSION = r"{bucketName:plant}/\d{8}_[a-z]{3}_{logicalEntity:.*}\.json"

ENDLESS_EXPRESSION = "(a|aa)+b"
ENDLESS_PATH = "a" * 60 + "cb.csv"
