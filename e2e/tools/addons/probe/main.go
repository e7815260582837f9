// Probe plays the CSI sidecar livenessprobe, which is not published as a Go
// module that the lab can build. It turns an HTTP request into the driver's Probe call.
package main

import (
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

func main() {
	socket := flag.String("csi-address", "", "the driver's socket")
	address := flag.String("http-endpoint", ":9808", "where to listen")
	flag.Duration("probe-timeout", time.Second, "left to the kubelet")
	flag.Parse()

	connection, err := grpc.NewClient("unix://"+*socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	http.HandleFunc("/healthz", func(w http.ResponseWriter, r *http.Request) {
		if _, err := csi.NewIdentityClient(connection).Probe(r.Context(), &csi.ProbeRequest{}); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	log.Fatal(http.ListenAndServe(*address, nil))
}
