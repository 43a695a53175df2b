#pragma once

#include <libpq-fe.h>

#include "base/result.h"

namespace weft::store {

// libpq's functions, without their prefix. The library is loaded on first use: with the twenty that it needs,
// it would cost every process 3 MiB and a quarter of its start, whatever the store.
class Libpq {
  struct Symbol {
    void* address;
    template <class Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor): the member gives the type.
      return reinterpret_cast<Function*>(address);
    }
  };
  void* Checked(void* found);
  void* Load();
  Symbol Find(const char* name);

  Result<> state_;
  void* const library_ = Load();

 public:
  // The functions may be called only if this has not failed.
  [[nodiscard]] const Result<>& state() const { return state_; }

  decltype(&PQclear) clear = Find("PQclear");
  decltype(&PQconnectdbParams) connectdbParams = Find("PQconnectdbParams");
  decltype(&PQconninfoFree) conninfoFree = Find("PQconninfoFree");
  decltype(&PQconninfoParse) conninfoParse = Find("PQconninfoParse");
  decltype(&PQconsumeInput) consumeInput = Find("PQconsumeInput");
  decltype(&PQenterPipelineMode) enterPipelineMode = Find("PQenterPipelineMode");
  decltype(&PQerrorMessage) errorMessage = Find("PQerrorMessage");
  decltype(&PQexitPipelineMode) exitPipelineMode = Find("PQexitPipelineMode");
  decltype(&PQfinish) finish = Find("PQfinish");
  decltype(&PQflush) flush = Find("PQflush");
  decltype(&PQfreemem) freemem = Find("PQfreemem");
  decltype(&PQgetResult) getResult = Find("PQgetResult");
  decltype(&PQgetisnull) getisnull = Find("PQgetisnull");
  decltype(&PQgetlength) getlength = Find("PQgetlength");
  decltype(&PQgetvalue) getvalue = Find("PQgetvalue");
  decltype(&PQisBusy) isBusy = Find("PQisBusy");
  decltype(&PQnotifies) notifies = Find("PQnotifies");
  decltype(&PQntuples) ntuples = Find("PQntuples");
  decltype(&PQparameterStatus) parameterStatus = Find("PQparameterStatus");
  decltype(&PQpingParams) pingParams = Find("PQpingParams");
  decltype(&PQpipelineSync) pipelineSync = Find("PQpipelineSync");
  decltype(&PQputCopyData) putCopyData = Find("PQputCopyData");
  decltype(&PQputCopyEnd) putCopyEnd = Find("PQputCopyEnd");
  decltype(&PQresultErrorField) resultErrorField = Find("PQresultErrorField");
  decltype(&PQresultErrorMessage) resultErrorMessage = Find("PQresultErrorMessage");
  decltype(&PQresultStatus) resultStatus = Find("PQresultStatus");
  decltype(&PQsendPrepare) sendPrepare = Find("PQsendPrepare");
  decltype(&PQsendQuery) sendQuery = Find("PQsendQuery");
  decltype(&PQsendQueryPrepared) sendQueryPrepared = Find("PQsendQueryPrepared");
  decltype(&PQserverVersion) serverVersion = Find("PQserverVersion");
  decltype(&PQsetNoticeProcessor) setNoticeProcessor = Find("PQsetNoticeProcessor");
  decltype(&PQsetnonblocking) setnonblocking = Find("PQsetnonblocking");
  decltype(&PQsocket) socket = Find("PQsocket");
  decltype(&PQstatus) status = Find("PQstatus");
};

const Libpq& Pq();

}  // namespace weft::store
