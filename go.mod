module github.com/riffle-mr/riffle

go 1.26
