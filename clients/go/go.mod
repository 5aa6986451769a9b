module brainyard

go 1.19
