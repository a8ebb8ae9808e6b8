// The client is the Python process that started us. Its function is called there, and in no runner.
//
// Standard input is a SOCK_SEQPACKET socket to it. Its greeting is there from the start. For each
// call we send a packet of JSON, with the descriptor of the memory that holds the tensors. It
// answers with one byte.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Starts the --backend that stands for its function; a name for results follows.
#define CLIENT_PREFIX "python:"

// A new string, such as "f32,f16 x axis": the input types to offer unless --types is given, and the
// names that the function takes as keywords.
char *client_greeting(GError **error);

// Waits for as long as the function takes; calls from several threads take turns. Returns false if
// the client declines the call. If it is gone, so is any use for results, and the program ends.
bool client_call(const char *request, int memory);
