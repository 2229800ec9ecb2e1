module bellteam

go 1.26.0
