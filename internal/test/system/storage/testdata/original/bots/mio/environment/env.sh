export WEATHER_KEY_FILE=/srv/bellteam/shared/tools/weather/secrets/s1 OTHER=/srv/bellteam-old/x
