package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/hadoopconf"
	"github.com/riffle-mr/riffle/internal/storage"
)

func (s *site) addFiles(context.Context) error {
	return s.addDirectories(source{name: "files"}, storage.Local, s.dir+"/in", s.disk+"/outputs/out")
}

func (s *site) addHDFS(ctx context.Context) error {
	namenode, err := service("RIFFLE_TEST_HDFS", "hdfs")
	if err != nil {
		return err
	}
	files, root, err := storage.Resolve(ctx, "hdfs://"+namenode+"/tmp/"+s.name)
	if err != nil {
		return err
	}
	s.atClose(func() error { return files.RemoveAll(root) })
	conf, err := hadoopconf.Hadoop()
	if err != nil {
		return err
	}
	front, err := s.proxy.front(namenode)
	if err := errors.Join(err, s.proxy.intercept(conf.Get("dfs.datanode.address"), asDatanodeID)); err != nil {
		return err
	}
	return s.addDirectories(source{name: "hdfs", url: "hdfs://" + front, remote: true}, files, root+"/in", root+"/outputs/out")
}

// addDirectories takes the URL of root for the start of both names.
func (s *site) addDirectories(root source, files storage.FS, in, out string) error {
	output := []string{"-output", root.url + out}
	s.targets = append(s.targets, target{
		name: root.name, remote: root.remote,
		requests: []string{"create", "addBlock", "complete", "rename2"},
		modes: []mode{
			{args: output, replaces: true},
			{args: append([]string{"-overwrite"}, output...), old: rivals, replaces: true},
		},
		reset: func(_ context.Context, old rows) error {
			if err := files.RemoveAll(path.Dir(out)); err != nil {
				return err
			}
			if old == nil {
				return files.MkdirAll(path.Dir(out))
			}
			return errors.Join(writeFile(files, out+"/part-00000", old.text()), writeFile(files, out+"/_SUCCESS", ""))
		},
		read: func(context.Context) (rows, error) { return readOutput(files, out) },
		strays: func() ([]string, error) {
			names, err := list(files, path.Dir(out))
			return slices.DeleteFunc(names, func(name string) bool { return name == path.Base(out) }), err
		},
	})
	root.url += in
	s.sources = append(s.sources, root)
	lines := input()
	return errors.Join(writeFile(files, in+"/a", lines[:inputRows/2].text()), writeFile(files, in+"/b", lines[inputRows/2:].text()))
}

func writeFile(files storage.FS, name, text string) error {
	if err := files.MkdirAll(path.Dir(name)); err != nil {
		return err
	}
	file, err := files.Create(name)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, text)
	return errors.Join(err, file.Close())
}

func list(files storage.FS, dir string) (names []string, err error) {
	entries, err := files.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// readOutput fails on a directory that is not the whole output of a job.
func readOutput(files storage.FS, dir string) (rows, error) {
	names, err := list(files, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !slices.Contains(names, "_SUCCESS") {
		return nil, fmt.Errorf("the output has no _SUCCESS: %q", names)
	}
	var text strings.Builder
	for _, name := range names {
		if name != "_SUCCESS" && !strings.HasPrefix(name, "part-") {
			return nil, fmt.Errorf("the output holds %s", name)
		}
		file, err := files.Open(path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		_, err = io.Copy(&text, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	return parseRows(text.String()), nil
}
